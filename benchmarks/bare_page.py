"""The peer of the page benchmarks: two small tables and two small charts, on default settings."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

st.title("Bare page")
count = st.sidebar.slider("Trees", 1, 100, 5)
rate = st.sidebar.slider("Learning rate", 0.01, 1.0, 0.1)
for side, column in enumerate(st.columns(2)):
    values = np.random.default_rng([count, side]).random((8, 5)) * rate
    column.dataframe(pd.DataFrame(values))
    column.plotly_chart(go.Figure(go.Scatter(y=values[:, 0]), {"height": 300}))
