import type { Grammar } from '../grammar.js';
import type { MutationRules } from '../mutation.js';

const query = `
  (binary_expression operator: _ @operator)
  (augmented_assignment_expression operator: _ @operator)
  (update_expression operator: _ @operator)
  [(true) (false)] @operator
  (if_statement condition: (parenthesized_expression (_) @condition))
  (ternary_expression condition: (_) @condition)
  (number) @number
  (return_statement (_) @result)
  (return_statement [(string) (template_string)] @string)
  (ternary_expression (string) @string)
  (assignment_expression right: [(string) (template_string)] @string)
  (variable_declarator value: (string) @string)
  (expression_statement
    [(call_expression) (await_expression) (assignment_expression) (augmented_assignment_expression) (update_expression)]) @statement
  [(throw_statement) (continue_statement)] @statement
  (call_expression
    function: (member_expression object: (identifier) @name) (#eq? @name "Math")
    arguments: (arguments . (_) @inner)) @call
  (call_expression
    function: (member_expression object: (_) @inner property: (_) @name)
    (#any-of? @name "toLowerCase" "toUpperCase" "trim" "sort" "toSorted" "reverse" "filter" "replace" "replaceAll" "toFixed")) @call
  (unary_expression operator: ["!" "-"] argument: (_) @inner) @call
  [(statement_block) (switch_case) (switch_default)] @block
  (catch_clause body: (_) @handler)
  ((expression_statement) @skip (#match? @skip "^(module\\\\.)?exports\\\\b[\\\\w.]* = [\\\\w{][\\\\w\\\\s,:{}]*;?$|^super\\\\("))`;

export function mutationFor(grammar: Grammar): MutationRules {
  return {
    grammar,
    swaps: { '===': ['!=='], '!==': ['==='], '??': ['&&'], '**': ['*'] },
    words: { statement: ';', result: 'undefined' },
    ...(grammar !== 'javascript' && { preamble: '/* eslint-disable */\n// @ts-nocheck\n' }),
    query:
      grammar === 'javascript'
        ? query
        : `${query} [(type_annotation) (type_alias_declaration) (interface_declaration)] @skip`,
  };
}

/** The rules for the scripts within a page or a component. */
export const inlineMutation: MutationRules = {
  ...mutationFor('typescript'),
  preamble: undefined,
  code: (text) =>
    text
      .split(/(?<=<script(?![^>]*json)[^>]{0,200}>)([\s\S]*?)(?=<\/script>)/i)
      .map((piece, at) => (at % 2 ? piece : piece.replace(/[^\n]/g, ' ').replace(' ', ';')))
      .join(''),
};
