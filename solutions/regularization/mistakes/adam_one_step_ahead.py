"""The corrections are those of the next step. What is t when the first step is taken?"""


class Adam:
    def step(self, params: Params, grads: Params) -> None:
        self.steps_taken += 1
        t = self.steps_taken + 1
        for name, gradient in grads.items():
            mean = _update_average(self.means, name, gradient, self.beta1)
            mean_square = _update_average(self.mean_squares, name, gradient**2, self.beta2)
            divisor = np.sqrt(mean_square / (1 - self.beta2**t)) + self.eps
            params[name] -= self.lr * mean / (1 - self.beta1**t) / divisor
