export * from '../toolchains/printed.js';
