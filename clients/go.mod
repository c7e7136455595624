// This empty module keeps ./... out of node_modules, where packages may ship Go files.
module gamerelay/clients
