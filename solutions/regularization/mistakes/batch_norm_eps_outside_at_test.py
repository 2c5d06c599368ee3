"""eps is inside the root in training, but not otherwise. Could one formula serve both modes?"""


class BatchNorm:
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        if training:
            mean, variance = x.mean(axis=0), x.var(axis=0)
            self.running_mean = self.running_mean + self.momentum * (mean - self.running_mean)
            self.running_var = self.running_var + self.momentum * (variance - self.running_var)
        else:
            mean, variance = self.running_mean, self.running_var
        self.used_batch = training
        self.deviation = np.sqrt(variance + self.eps) if training else np.sqrt(variance) + self.eps
        self.standard = (x - mean) / self.deviation
        return self.params["gamma"] * self.standard + self.params["beta"]
