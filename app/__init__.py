"""The LogReg Lab window. Controls change the state, and views observe it."""
