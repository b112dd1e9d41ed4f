"""Prints the commonest words, and begins a new count. It works with the app up or down.

0 0 * * *  cd /srv/webapp && python cron.py
"""

from store import db, top_words

db.pipeline().zunionstore("words:last", ["words"]).delete("words").execute()
print(top_words("words:last"), end="")
