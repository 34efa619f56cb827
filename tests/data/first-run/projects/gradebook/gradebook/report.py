from .marks import course_mark

BOUNDARIES = [(90, "A"), (80, "B"), (70, "C"), (60, "D")]


def letter(mark):
    """Each boundary is the lowest mark that earns its grade."""
    for lowest, grade in BOUNDARIES:
        if mark > lowest:
            return grade
    return "F"


def report(students):
    marks = {student: course_mark(work) for student, work in students.items()}
    return {student: "-" if mark is None else letter(mark) for student, mark in marks.items()}
