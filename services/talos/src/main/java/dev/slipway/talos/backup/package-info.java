/** Takes etcd snapshots on a schedule, and restores a cluster from one. */
@NullMarked
package dev.slipway.talos.backup;

import org.jspecify.annotations.NullMarked;
