"""The user's corrections: rules such as "Seth => Ceph", read from a file and laid over what was heard."""

from typing import TYPE_CHECKING

from earmark.core.lazy import lazy_names

if TYPE_CHECKING:
    from earmark.corrections.applying import with_corrections, without_corrections
    from earmark.corrections.chains import latest
    from earmark.corrections.chapters import with_titles
    from earmark.corrections.hiding import hidden_phrases
    from earmark.corrections.notices import Tally, may_overreach, overreach_notices, unmatched_notices
    from earmark.corrections.rules import Rule, parse_rule, read_rule_files, read_rules
    from earmark.corrections.spellings import names_in, names_over, spelt_as_corrected, users_words

__all__ = [
    "Rule",
    "Tally",
    "hidden_phrases",
    "latest",
    "may_overreach",
    "names_in",
    "names_over",
    "overreach_notices",
    "parse_rule",
    "read_rule_files",
    "read_rules",
    "spelt_as_corrected",
    "unmatched_notices",
    "users_words",
    "with_corrections",
    "with_titles",
    "without_corrections",
]
__getattr__ = lazy_names(
    __name__,
    {
        "applying": ["with_corrections", "without_corrections"],
        "chains": ["latest"],
        "chapters": ["with_titles"],
        "hiding": ["hidden_phrases"],
        "notices": ["Tally", "may_overreach", "overreach_notices", "unmatched_notices"],
        "rules": ["Rule", "parse_rule", "read_rule_files", "read_rules"],
        "spellings": ["names_in", "names_over", "spelt_as_corrected", "users_words"],
    },
)
