import os

from celery import Celery
from kombu.transport import sqlalchemy

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "readroom.settings")

# As a transport option this would reach SQLAlchemy's engine, which raises TypeError.
sqlalchemy.Transport.polling_interval = 0.2

app = Celery("readroom")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["jobs"], related_name="dispatch")
app.set_default()
