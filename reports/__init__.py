"""Statistics, reports, the gate and the dashboard, built from Inspect logs."""
