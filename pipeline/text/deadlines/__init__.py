"""When an agreement ends, and by when notice must be given. docs/deadlines.md states the conventions for users.

counting      one end date, and one period of notice before it
working_days  the holidays of a place
schedule      what the dates follow from, before and after each amendment
outlook       a schedule's dates as of a day, with renewals rolled forward
lines         the same for people, with reasons and doubts
"""
