"""All compiled code. It checks nothing: `cross_env.tables` is the only way in."""
