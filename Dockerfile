FROM python:3.12-slim
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --requirement requirements.txt && useradd --create-home explorer
COPY . .
USER explorer
# Compile the engine now, so that the first visitor does not wait for it.
RUN python -c "from gbdt_core.model import waking; waking.use_every_kernel()"
EXPOSE 8501
CMD ["streamlit", "run", "streamlit_app.py", "--server.headless=true"]
