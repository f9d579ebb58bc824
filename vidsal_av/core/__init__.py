"""What every part shares: errors, options, and the record that travels down the chain."""
