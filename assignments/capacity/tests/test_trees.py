import numpy as np
from capacity_checks import random_network
from capacity_splits import impurity_after, noisy_classes, read_split

from tensormark import tags, weight


@tags("gini")
def test_gini(student, expect):
    """gini is right for two labels, for three and for one."""
    for labels in [0, 0, 1, 0, 1], [2, 0, 5, 2, 2, 0, 2], [3, 3]:
        expect.like_reference(student.trees.gini(np.array(labels)), f"gini of {labels}")


@tags("best_split")
@weight(2)
def test_best_split(student, rng, expect):
    """best_split finds a split of the least impurity, halfway between two values."""
    for count in 30, 45, 60:
        x, labels = noisy_classes(rng, count, 4)
        feature, threshold = read_split(expect, student.trees.best_split(x, labels), x)
        impurity = impurity_after(x[:, feature], labels, threshold)
        expect.like_reference(impurity, f"the impurity after your split of {count} examples")
    expect.unchanged_inputs()


@tags("best_split")
def test_repeated_values(student, expect):
    """No threshold can part examples with the same value."""
    x = np.array([[1.0, 7], [1, 7], [1, 7], [1, 7], [2, 7], [4, 7], [4, 7]])
    split = student.trees.best_split(x, np.array([0, 0, 0, 1, 1, 1, 1]))
    expect.close(read_split(expect, split, x), (0, 1.5), "the split")
    split = student.trees.best_split(x[:4], np.array([0, 0, 0, 1]))
    expect.that(split is None, f"Four equal examples have no split, but the result is {split!r}.")


@tags("best_split")
def test_no_split_helps(student, expect):
    """best_split gives a split for XOR too, although none lowers the impurity."""
    x = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    read_split(expect, student.trees.best_split(x, np.array([0, 1, 1, 0])), x)


@tags("grow_tree")
@weight(2)
def test_depth(student, expect):
    """grow_tree gives the right tree at depths 0, 1 and 2."""
    # On these examples, no two splits and no two labels tie.
    x, labels = noisy_classes(np.random.RandomState(3), 90, 3)
    for depth in range(3):
        tree = student.trees.grow_tree(x, labels, depth)
        expect.like_reference(tree, f"the tree of depth {depth}")
    expect.unchanged_inputs()


@tags("grow_tree")
def test_early_leaves(student, expect):
    """A node whose labels agree is a leaf, and so is one that cannot be split."""
    x, labels = np.array([[1.0], [2], [3], [5], [5], [5]]), np.array([2, 2, 2, 0, 1, 1])
    expect.close(student.trees.grow_tree(x, labels, 4), (0, 4.0, 2, 1), "the tree")


@tags("grow_tree")
def test_no_other_leaves(student, expect):
    """A node is split if it can be: however few its examples, and even if that does not help."""
    grow_tree = student.trees.grow_tree
    tree = grow_tree(np.array([[7.0, 1], [7, 2]]), np.array([1, 0]), 3)
    expect.close(tree, (1, 1.5, 1, 0), "the tree of two examples")
    tree = grow_tree(np.full((9, 2), 3.0), np.array([0, 2, 1, 2, 0, 2, 1, 2, 0]), 3)
    expect.close(tree, 2, "the tree of nine equal examples")
    tree = grow_tree(np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]), 2)
    feature, *rest = expect.items(tree, 4, "the tree of XOR")
    other = 0 if feature == 1 else 1
    expect.close(rest, [0.5, (other, 0.5, 0, 1), (other, 0.5, 1, 0)], "the rest of the tree of XOR")


@tags("tree_predict")
@weight(2)
def test_tree_predict(student, rng, expect):
    """tree_predict takes each example to its leaf, and to the left if it is on a threshold."""
    tree = (2, 1.0, (0, -1.0, 3, (1, 0.0, 0, 4)), (1, 1.0, 1, 2))
    labels = student.trees.tree_predict(tree, rng.randint(-2, 4, (30, 3)).astype(float))
    expect.like_reference(labels)
    expect.dtype(labels, "int")
    expect.unchanged_inputs()


@tags("explain")
@weight(2)
def test_explain(student, expect):
    """explain grows a tree on the queries, and measures its fidelity on the held-out inputs."""
    fixed = np.random.RandomState(2)  # With these draws, no two splits and no two labels tie.
    params = random_network(fixed, 4, 9, 3)
    queries, held_out = fixed.normal(size=(120, 4)), fixed.normal(size=(73, 4))
    result = student.trees.explain(params, queries, held_out, 2)
    tree, fidelity = expect.items(result, 2, "the pair (tree, fidelity)")
    expect.like_reference(tree, "the tree")
    expect.like_reference(fidelity, "the fidelity")
    expect.unchanged_inputs()
