"""What `scons install` and `scons dist` run."""
