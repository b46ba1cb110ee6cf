FROM python:3.13-slim AS build
WORKDIR /source
RUN python -m venv /opt/memwarden
COPY requirements.lock .
RUN /opt/memwarden/bin/pip install --no-cache-dir --requirement requirements.lock
COPY . .
RUN /opt/memwarden/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --system --create-home --home-dir /var/lib/memwarden memwarden
COPY --from=build /opt/memwarden /opt/memwarden
ENV PATH=/opt/memwarden/bin:$PATH MEMWARDEN_DATA=/var/lib/memwarden/data MEMWARDEN_LOG_REQUESTS=1
USER memwarden
VOLUME /var/lib/memwarden
EXPOSE 8000
ENTRYPOINT ["memwarden"]
CMD ["up", "--host", "0.0.0.0"]
