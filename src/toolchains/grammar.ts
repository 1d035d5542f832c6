/** Apart from the parser, whose own types do not compile in a program that uses ours. */
export type Grammar = 'python' | 'javascript' | 'typescript' | 'tsx' | 'go' | 'rust' | 'java';
