"""The eps that was asked for has no effect. Where does that argument go?"""


class Adagrad:
    def step(self, params: Params, grads: Params) -> None:
        for name, grad in grads.items():
            self.squares[name] = self.squares.get(name, 0.0) + grad**2
            params[name] -= self.lr * grad / np.sqrt(self.squares[name] + 1e-8)
