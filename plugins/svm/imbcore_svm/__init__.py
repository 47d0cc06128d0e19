"""Support vector machines, alone and as a vote."""

from imbcore_svm.learners import SVM, SVMVote

__all__ = ["SVM", "SVMVote"]
