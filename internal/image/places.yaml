# Folders of a base system, and of toolchains and their caches. Within them, only installed
# packages and what the image's command names are read. A * stands for a part of one name.
system:
  - /bin
  - /boot
  - /dev
  - /etc
  - /lib*
  - /proc
  - /run
  - /sbin
  - /sys
  - /usr
  - /var
  - /nix
  - /go/pkg
  - /opt/conda
  - /root/.cache
  - /root/.cargo
  - /root/.npm
  - /root/.nvm
  - /root/.pyenv
  - /root/.rustup
  - /home/*/.cache
  - /home/*/.npm
  - /home/*/.nvm
  - /home/*/.pyenv
# Folders within those where applications are commonly put.
applications:
  - /etc/profile.d
  - /usr/app
  - /usr/local/app
  - /usr/local/src
  - /usr/src
  - /var/app
  - /var/task
  - /var/www
