"""Only v is corrected for starting at zero. What about m?"""


class Adam:
    def step(self, params: Params, grads: Params) -> None:
        self.steps_taken += 1
        for name, gradient in grads.items():
            mean = _update_average(self.means, name, gradient, self.beta1)
            mean_square = _update_average(self.mean_squares, name, gradient**2, self.beta2)
            mean_square_hat = mean_square / (1 - self.beta2**self.steps_taken)
            params[name] -= self.lr * mean / (np.sqrt(mean_square_hat) + self.eps)
