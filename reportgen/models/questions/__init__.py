"""What a fitted model says about one predictor, a product, a curve or a block."""
