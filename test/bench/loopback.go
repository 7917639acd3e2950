package main

import (
	"net"
)

const loopback = "127.0.0.1"

func freePort() (string, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return "", err
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}

func listening(port string) func() error {
	return func() error {
		connection, err := net.Dial("tcp", net.JoinHostPort(loopback, port))
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

func urlOf(port string) string { return "http://" + net.JoinHostPort(loopback, port) }
