import numpy as np
from gradescope_utils.autograder_utils.decorators import tags, weight
from modern_helpers import FLOAT32, lessons


@tags("step")
@weight(2)
def test_other_settings(student, rng, expect, device):
    """Steps are right for other settings, short batches and large gradients."""
    for temperature, alpha in (0.5, 0.2), (6.0, 1.0), (3.0, 0.0):
        pupil, teacher, batches = lessons(rng, 6, 5, 1, 5, 2)
        found = student.adapters.distil(pupil, 5 * teacher, batches, temperature, alpha, device)
        label = f"with T = {temperature} and alpha = {alpha}, the losses and the pupil's weights"
        expect.like_reference([found["losses"], found["pupil"]], label, **FLOAT32)


@tags("step")
def test_teacher_is_left_alone(student, rng, expect, device):
    """Whichever modes the models arrive in, the pupil trains and the teacher does not."""
    pupil, teacher, batches = lessons(rng, 5, 4, 3)
    modes = {"pupil": ["training"], "teacher": ["evaluation"]}
    for training in (True, True), (False, False), (True, False):
        found = student.adapters.distil(
            pupil, teacher, batches, 2.0, 0.5, device, training=training
        )
        expect.close(found["modes"], modes, "the mode in which the models ran")
        expect.close(found["teacher"], teacher, "the teacher's table of weights", **FLOAT32)
        expect.close(found["teacher's gradient"], np.zeros((5, 5)), "the teacher's gradient")
        expect.differs(found["pupil"], pupil.astype(np.float32), "the pupil, before and after,")
