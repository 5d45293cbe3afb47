"""moto_server with the parts of CloudFormation that it lacks. Stock moto skips unknown types and reports success."""

import json
import sys
from urllib.parse import unquote

from moto.awslambda import models as awslambda
from moto.awslambda.exceptions import GenericResourcNotFound
from moto.awslambda.responses import LambdaResponse
from moto.cloudformation import models as cloudformation
from moto.cloudformation.responses import CloudFormationResponse
from moto.core.common_models import CloudFormationModel
from moto.core.responses import ActionResult
from moto.server import main

# moto derives a model's service from the name of its module.
__name__ = "moto.awslambda.shim"


class Resource:
    def __init__(self, ref, attributes):
        self.physical_resource_id = ref
        self.attributes = attributes

    @staticmethod
    def cloudformation_name_type():
        return ""

    @classmethod
    def has_cfn_attr(cls, name):
        return True

    def get_cfn_attribute(self, name):
        return self.attributes[name]


class Alias(Resource, CloudFormationModel):
    @staticmethod
    def cloudformation_type():
        return "AWS::Lambda::Alias"

    @classmethod
    def create_from_cloudformation_json(cls, name, resource, account, region, **_):
        given = resource["Properties"]
        backend = awslambda.lambda_backends[account][region]
        alias = backend.create_alias(given["Name"], given["FunctionName"], str(given["FunctionVersion"]), "", None)
        return cls(alias.arn, {"AliasArn": alias.arn})


# moto keeps one URL for each function. Lambda keeps one for each alias.
URLS = {}


def url_key(response):
    key = (unquote(response.path.split("/")[-2]).split(":")[-1], response._get_param("Qualifier"))
    if key not in URLS:
        raise GenericResourcNotFound()
    return key


def get_function_url_config(self):
    return json.dumps(URLS[url_key(self)].to_dict())


def delete_function_url_config(self):
    del URLS[url_key(self)]
    return 204, {"status": 204}, ""


LambdaResponse.get_function_url_config = get_function_url_config
LambdaResponse.delete_function_url_config = delete_function_url_config


class Url(Resource, CloudFormationModel):
    @staticmethod
    def cloudformation_type():
        return "AWS::Lambda::Url"

    @classmethod
    def create_from_cloudformation_json(cls, name, resource, account, region, **_):
        given = resource["Properties"]
        target = given["TargetFunctionArn"]
        function = awslambda.lambda_backends[account][region].get_function(target)
        config = URLS[function.function_name, given["Qualifier"]] = awslambda.FunctionUrlConfig(function, given)
        # Real Function URLs end with a slash.
        config.url += "/"
        return cls(target, {"FunctionUrl": config.url, "FunctionArn": target})


# moto's Version has no attributes.
awslambda.LambdaVersion.has_cfn_attr = classmethod(lambda cls, name: name == "Version")
awslambda.LambdaVersion.get_cfn_attribute = lambda self, name: str(self.version)
awslambda.LambdaVersion.physical_resource_id = property(lambda self: f"version:{self.version}")

# Executing a change set leaves the stack's template and outputs stale.
ChangeSet = getattr(cloudformation, "ChangeSet", None) or cloudformation.FakeChangeSet
stock_apply = ChangeSet.apply


def apply(self):
    stock_apply(self)
    self.stack.template_dict = self.template_dict
    self.stack.output_map = self.stack._create_output_map()


ChangeSet.apply = apply


def update_termination_protection(self):
    stack = self.cloudformation_backend.get_stack(self._get_param("StackName"))
    stack.enable_termination_protection = str(self._get_param("EnableTerminationProtection")).lower() == "true"
    return ActionResult({"StackId": stack.stack_id})


CloudFormationResponse.update_termination_protection = update_termination_protection

main(sys.argv[1:])
