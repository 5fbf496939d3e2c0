project(viewer)
