"""Seeded, endless questions on fresh batches, and a diagnosis of wrong answers."""

from seqviz.lessons.practice.asking import KINDS, question
from seqviz.lessons.practice.grading import Verdict, grade
from seqviz.lessons.practice.questions import Question

__all__ = ["KINDS", "Question", "Verdict", "grade", "question"]
