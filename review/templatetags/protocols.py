from django import template

from review.endpoints import primary_in_words
from review.panels import panel_summary
from review.protocols import cautions_of
from review.strata import stratifier_name

register = template.Library()
register.filter(cautions_of)
register.filter(panel_summary)
register.filter(primary_in_words)
register.filter(stratifier_name)
