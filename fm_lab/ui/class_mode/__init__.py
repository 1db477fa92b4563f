"""What the pages of class mode share. They are plain HTTP routes, without a Streamlit session."""
