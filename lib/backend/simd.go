//go:build goexperiment.simd

package backend

// SIMD tells whether the Go backend was built with its vector kernels.
const SIMD = true
