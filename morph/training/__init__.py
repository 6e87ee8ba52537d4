"""The Lightning side: the module, the DataModule, the step and the metric."""
