class Refusal(Exception):
    """Something Readroom will not do, with a message for the person who asked.

    Pages, commands and jobs show the message as it is, without a traceback.
    """
