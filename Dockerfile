FROM python:3.11-slim-bookworm AS build
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/paravent/bin:$PATH HF_HOME=/opt/models PIP_NO_CACHE_DIR=1
# The CPU build first, or pip would bring gigabytes of CUDA.
RUN python -m venv /opt/paravent && pip install torch==2.13.0 --index-url "$TORCH_INDEX"
COPY . /source
RUN pip install "/source[postgres,vault]" --constraint /source/constraints.txt
# The demo downloads every model file that the default policy needs.
RUN cd /tmp && paravent demo > /dev/null && chmod -R a+rX /opt/models

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends tesseract-ocr tesseract-ocr-fra \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/paravent --create-home paravent \
    && install -d -o paravent -m 700 /var/lib/paravent-ledger /var/lib/paravent-backups
COPY --from=build /opt/paravent /opt/paravent
COPY --from=build /opt/models /opt/models
ENV PATH=/opt/paravent/bin:$PATH HF_HOME=/opt/models HF_HUB_OFFLINE=1 PARAVENT_DATA=/var/lib/paravent/data
USER 10001
WORKDIR /var/lib/paravent
VOLUME /var/lib/paravent
EXPOSE 8443
ENTRYPOINT ["paravent"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8443", "--tls-cert", "/tls/paravent.crt", "--tls-key", "/tls/paravent.key"]
