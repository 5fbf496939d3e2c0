version: 1
title: Recipes flagged as commercial, such as patented codecs
text: the LICENSE_FLAGS of each such recipe
variable: LICENSE_FLAGS_ACCEPTED
value: commercial
is_list: true
on_every_release: true
