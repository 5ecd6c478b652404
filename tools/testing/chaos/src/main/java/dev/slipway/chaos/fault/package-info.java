/** What goes wrong during a trial. */
@NullMarked
package dev.slipway.chaos.fault;

import org.jspecify.annotations.NullMarked;
