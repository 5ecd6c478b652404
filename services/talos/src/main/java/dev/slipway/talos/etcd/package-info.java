/** Takes control planes out of etcd without losing quorum. */
@NullMarked
package dev.slipway.talos.etcd;

import org.jspecify.annotations.NullMarked;
