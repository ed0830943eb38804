FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
WORKDIR /source
COPY . .
RUN uv venv /opt/course-tutor \
    && uv pip install --python /opt/course-tutor --no-cache --compile-bytecode --torch-backend cpu -c constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/course-tutor /opt/course-tutor
RUN useradd --create-home --uid 10001 tutor && install -d -o tutor -m 700 /data /cache
USER 10001
ENV PATH=/opt/course-tutor/bin:$PATH TUTOR_DATA_DIR=/data TUTOR_CACHE_DIR=/cache PYTHONUNBUFFERED=1
VOLUME /data /cache
EXPOSE 8000
ENTRYPOINT ["course-tutor"]
CMD ["serve", "--host", "0.0.0.0"]
