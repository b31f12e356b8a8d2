"""The networks in torch: building, storing and exporting them."""
