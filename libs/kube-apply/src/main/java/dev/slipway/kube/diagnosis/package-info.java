/** The likely cause of a workload that does not come up. */
@NullMarked
package dev.slipway.kube.diagnosis;

import org.jspecify.annotations.NullMarked;
