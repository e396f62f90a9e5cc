"""Patients, exams, reports, sentences and images as they are stored, and their embargoes."""
