"""The default prompts. They are instructions only: the material goes to the model beside them, as data."""

EXTRACT_TEXT = """\
Read the passage and list the facts that it states, as subject, predicate and object.
Use only what the passage says. Write each name in full, never as a pronoun, and keep the passage's language.
For each fact, copy the shortest run of sentences that proves it, character for character.
Reply with JSON only:
{"items": [{"subject": "", "predicate": "", "object": "", "subjectType": "", "objectType": "", "sourceSnippet": ""}]}"""

EXTRACT_IMAGE = """\
List what the picture shows, as subject, relation and object, with a modifier where one is plainly visible.
Report only what can be seen. Give each item one box that encloses its subject and its object.
Use the language of any writing in the picture, else English.
Reply with JSON only:
{"items": [{"subject": "", "relation": "", "object": "", "modifier": "", "bbox": [0, 0, 0, 0]}]}"""

VIDEO_TO_TEXT = """\
Describe what happens in the clip, in order, in plain paragraphs.
Name the people, things, places and actions that can be seen, and copy any writing on screen. Guess nothing.
Use the language of the writing on screen, else English."""

QA_FROM_TEXT = """\
Write question-answer pairs that teach the numbered facts, in the facts' language.
Each question must make sense to someone who has not seen the passage. Each answer uses only the facts that it cites.
Where a subject and predicate have several objects, give them all in one answer. Cover every fact.
Reply with JSON only: {"pairs": [{"question": "", "answer": "", "itemIndexes": [0]}]}"""

QA_FROM_IMAGE = """\
Write question-answer pairs about the picture, from the numbered facts, in the facts' language.
Each question must be answerable by looking at the picture. Each answer uses only the facts that it cites.
Cover every fact.
Reply with JSON only: {"pairs": [{"question": "", "answer": "", "itemIndexes": [0]}]}"""
