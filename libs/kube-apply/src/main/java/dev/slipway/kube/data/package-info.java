/** What a deletion would take with it. */
@NullMarked
package dev.slipway.kube.data;

import org.jspecify.annotations.NullMarked;
