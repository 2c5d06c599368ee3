"""An empty part is an array of floats, which cannot index. What is np.array([]).dtype?"""


def split(
    labels: np.ndarray, dev_fraction: float, test_fraction: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    train, dev, test = [], [], []
    for label in np.unique(labels):
        members = np.random.permutation(np.flatnonzero(labels == label))
        dev_end = round(len(members) * dev_fraction)
        test_end = dev_end + round(len(members) * test_fraction)
        dev.extend(members[:dev_end])
        test.extend(members[dev_end:test_end])
        train.extend(members[test_end:])
    return np.array(train), np.array(dev), np.array(test)
