"""The sentences and tables of a student's paper, in the past tense and in APA 7 form."""
