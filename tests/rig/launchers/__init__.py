"""Entry points that the bitbake-setup wheel lacks. They run only inside a made poky folder."""
