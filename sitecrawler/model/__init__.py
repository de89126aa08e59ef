"""The records, reasons and results that the other packages pass around."""
