"""The second look at a weak coder's green: do the tests leave any doubt about which edit is meant?

The search and a small model try many edits, so one may pass by luck. Luck seldom comes alone: tests that let
one wrong edit through nearly always let others through too. So an edit is believed when no likely rival
passes, or each one that does is the same fix in other words. The edits are run on inputs that no test has,
to show a person where they differ.
"""

from selfdebug.coders.second_look.choice import SecondLook
from selfdebug.coders.second_look.contender import Contender

__all__ = ["Contender", "SecondLook"]
