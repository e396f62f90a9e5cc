FROM python:3.11-slim-bookworm

RUN useradd --create-home --uid 1000 readroom && install -d -o readroom -m 700 /data
WORKDIR /opt/readroom
# The pins first, so that a change to the code does not install torch again.
COPY requirements.txt .
RUN sed '/^# Development/,$d' requirements.txt > runtime.txt && pip install --no-cache-dir -r runtime.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

USER readroom
WORKDIR /data
ENV READROOM_HOME=/data READROOM_IMPORT_DIR=/import HF_HOME=/data/cache/hub PYTHONUNBUFFERED=1
EXPOSE 8000
CMD ["readroom", "serve", "--host", "0.0.0.0"]
