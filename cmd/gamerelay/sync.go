package main

type syncCommands struct{}
