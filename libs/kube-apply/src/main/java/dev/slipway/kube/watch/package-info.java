/** What is known of a cluster, kept current by watches that its users share. */
@NullMarked
package dev.slipway.kube.watch;

import org.jspecify.annotations.NullMarked;
