/** What users do during a trial, and the journal of it. */
@NullMarked
package dev.slipway.chaos.work;

import org.jspecify.annotations.NullMarked;
