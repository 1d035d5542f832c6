#!/usr/bin/env node
import { runProcess } from '../dist/apps/cli/process.js';

await runProcess();
