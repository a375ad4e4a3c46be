"""How kernels are compiled, and all that works around numba. Nothing else imports it."""
