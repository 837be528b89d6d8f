# A site with CPU, large-memory and GPU nodes in three racks. Try:
#   mortise graph --config site.yaml
#   mortise match --config site.yaml 'slot=2/gpu=4'

policy: numa
chunk: 1GiB

defaults:
  memory-per-core: 2GiB
  cores-per-gpu: 6
  memory-per-gpu: 64GiB

nodes:
  - hosts: cpu[01-32]
    under: row0/rack0
    topology: &cpu socket=2/numa=2/[core=16;memory=64GiB]
    reserved: &system {cores: 2, memory: 8GiB}

  - hosts: cpu[33-56]
    under: row0/rack1
    topology: *cpu
    reserved: *system

  - hosts: fat[1-4]
    under: row0/rack1
    topology: socket=2/numa=2/[core=16;memory=512GiB]
    properties: [bigmem]
    storage: 4TiB
    reserved: *system

  # A real site would name the output of 'lstopo gpu.xml' here.
  - hosts: gpu[1-8]
    under: row1/rack2
    topology: socket=2/numa/[core=32;gpu=4{model:A100};memory=512GiB]
    properties: {nvlink: true, fabric: hdr}
    storage: {/scratch: 7TiB}
    reserved: {cores: "0,32", memory: 16GiB}
